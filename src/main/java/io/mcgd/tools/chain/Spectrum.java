package io.mcgd.tools.chain;

import static java.util.Objects.requireNonNull;

import io.mcgd.base.JobFailedException;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.Complex_F64;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.eig.watched.WatchedDoubleStepQREigenvalue_DDRM;
import org.ejml.dense.row.decomposition.hessenberg.HessenbergSimilarDecomposition_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;

/**
 * The spectral quantities of a chain that the paper's bounds use.
 *
 * @param lambda2 the largest modulus among the eigenvalues other than 1
 * @param condition the product of the Frobenius norms of U and its inverse, where U holds unit eigenvectors; empty if
 *     there is no such basis within double precision, in which case lambda2 can have a large rounding error
 */
public record Spectrum(double lambda2, OptionalDouble condition) {
    /** Shifts the eigenvalues away from 0, where the QR iteration's relative convergence test may never pass. */
    private static final double EIGENVALUE_SHIFT = 2;

    public static Spectrum of(MarkovChain chain) {
        if (chain.size() == 1) {
            return new Spectrum(0, OptionalDouble.of(1));
        }
        return chain.isReversible() ? ofReversible(chain) : ofGeneral(chain);
    }

    /**
     * With D the diagonal matrix of stationary probabilities, D^(1/2) P D^(-1/2) is symmetric, so its eigenvalues are
     * accurate.
     */
    private static Spectrum ofReversible(MarkovChain chain) {
        int size = chain.size();
        double[][] rows = chain.getTransitionMatrix();
        DMatrixRMaj symmetric = new DMatrixRMaj(size, size);
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                symmetric.set(i, j, Math.sqrt(rows[i][j]) * Math.sqrt(rows[j][i]));
            }
        }
        EigenDecomposition_F64<DMatrixRMaj> eigen = DecompositionFactory_DDRM.eig(size, true, true);
        requireConverged(eigen.decompose(symmetric));

        // An eigenvector q gives the column D^(-1/2) q of U, and the row D^(1/2) q of its inverse.
        double[] stationary = chain.getStationaryDistribution();
        double squaredInverseNorm = 0;
        for (int k = 0; k < size; k++) {
            DMatrixRMaj vector = requireNonNull(eigen.getEigenVector(k));
            double squaredColumnNorm = 0;
            double squaredRowNorm = 0;
            for (int i = 0; i < size; i++) {
                squaredColumnNorm += vector.get(i) * vector.get(i) / stationary[i];
                squaredRowNorm += vector.get(i) * vector.get(i) * stationary[i];
            }
            squaredInverseNorm += squaredColumnNorm * squaredRowNorm;
        }
        double condition = Math.sqrt(size * squaredInverseNorm);
        return new Spectrum(
                findSecondLargestModulus(
                        IntStream.range(0, size).mapToObj(eigen::getEigenvalue).toList()),
                OptionalDouble.of(Double.isNaN(condition) ? Double.POSITIVE_INFINITY : condition));
    }

    /**
     * The Hessenberg reduction is an orthogonal change of basis, which preserves the eigenvalues and the condition
     * number.
     */
    private static Spectrum ofGeneral(MarkovChain chain) {
        HessenbergSimilarDecomposition_DDRM reduction = new HessenbergSimilarDecomposition_DDRM(chain.size());
        requireConverged(reduction.decompose(new DMatrixRMaj(chain.getTransitionMatrix())));
        DMatrixRMaj hessenberg = reduction.getH(null);
        WatchedDoubleStepQREigenvalue_DDRM iteration = new WatchedDoubleStepQREigenvalue_DDRM();
        DMatrixRMaj shifted = hessenberg.copy();
        CommonOps_DDRM.addEquals(shifted, EIGENVALUE_SHIFT, CommonOps_DDRM.identity(chain.size()));
        requireConverged(iteration.process(shifted));
        List<Complex_F64> eigenvalues = Stream.of(iteration.getEigenvalues())
                .map(value -> new Complex_F64(value.real - EIGENVALUE_SHIFT, value.imaginary))
                .toList();
        return new Spectrum(
                findSecondLargestModulus(eigenvalues), new Eigenbasis(hessenberg).computeConditionNumber(eigenvalues));
    }

    private static double findSecondLargestModulus(List<Complex_F64> eigenvalues) {
        double[] moduli = eigenvalues.stream()
                .mapToDouble(Complex_F64::getMagnitude)
                .sorted()
                .toArray();
        return Math.min(1, moduli[moduli.length - 2]);
    }

    private static void requireConverged(boolean converged) {
        if (!converged) {
            throw new JobFailedException("the iteration for this matrix's eigenvalues did not converge.");
        }
    }
}
